---
# What a host offers to runs. Peers are placed by these two.
ray_cores: "{{ ansible_facts.processor_nproc if inventory_hostname in groups.ray else 0 }}"
# The rest is for the system, Ray's own processes and its object store.
ray_memory_mb: "{{ ansible_facts.memtotal_mb * 3 // 4 - (1000 if ray_is_head else 400) }}"

# The IPv4 address at which the other hosts, and callers, reach this one.
ray_address: >-
  {{ ([ansible_host, ansible_facts.default_ipv4.address | default('')] + ansible_facts.all_ipv4_addresses)
     | select('in', ansible_facts.all_ipv4_addresses) | first | default('') }}

# Lists of IPv4 addresses, networks or names.
# Who may use the cluster, besides the control machine.
ray_callers: []
# What the cluster may connect to, besides its own hosts, its callers and the inventory's Hornet nodes.
ray_reachable: []

# Scenarios whose kernels are compiled ahead: bundled names, or tables of a file's shape. Or all.
ray_kernels: all
# Further variables for Ray's processes, such as RAY_health_check_timeout_ms.
ray_environment: {}

# On the control machine, for the hosts' Python and wheels. It may be relative to the inventory's folder.
ray_cache_dir: "{{ lookup('env', 'XDG_CACHE_HOME') or '~/.cache' }}/tanglebed/ray"
ray_wait_seconds: 300
