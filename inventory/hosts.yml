---
# List your machines here. Each needs SSH with a key, and sudo. A machine may be in several groups.
hornet:
  # Two or more. The first also runs the coordinator.
  hosts:
#     pi-1: {ansible_host: 192.168.1.11, ansible_user: pi}
#     pi-2: {ansible_host: 192.168.1.12, ansible_user: pi}
#     pi-3: {ansible_host: 192.168.1.13, ansible_user: pi}

ray:
  # They run peers and sweeps. The first is the head.
  hosts:
#     server: {ansible_host: 192.168.1.10, ansible_user: admin, ray_cores: 8}
#     pi-1:
#     pi-2:

submitters:
  # They join the Ray cluster to submit data in trials. If there are none, all of its hosts do that.
  hosts:
#     pi-3:
