---
# List your machines here. Each needs SSH with a key, and sudo.
hornet:
  # Two or more. The first also runs the coordinator.
  hosts:
#     pi-1: {ansible_host: 192.168.1.11, ansible_user: pi}
#     pi-2: {ansible_host: 192.168.1.12, ansible_user: pi}
#     pi-3: {ansible_host: 192.168.1.13, ansible_user: pi}
