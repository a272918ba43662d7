---
# Paths on the control machine may be relative to the inventory's folder.

# Fixed when the network is made.
hornet_network_name: tanglebed
hornet_pow_score: 55
hornet_coordinator_host: "{{ hornet_record.coordinator | default(groups.hornet[0]) }}"

hornet_milestone_seconds: 5

# Go modules, built on the control machine for each host's architecture.
hornet_version: v2.0.2
hornet_coordinator_version: v1.0.1
hornet_cache_dir: "{{ lookup('env', 'XDG_CACHE_HOME') or '~/.cache' }}/tanglebed/hornet"
# Your own programs instead. A path may use hornet_arch, which is arm64 or amd64.
hornet_binary: ""
hornet_coordinator_binary: ""

# The IPv4 address at which the other nodes reach this one.
hornet_address: >-
  {{ ([ansible_host, ansible_facts.default_ipv4.address | default('')] + ansible_facts.all_ipv4_addresses)
     | select('in', ansible_facts.all_ipv4_addresses) | first | default('') }}
hornet_gossip_port: 15600
hornet_https_port: 14443

# The host in the node's URL, and in its certificate.
hornet_https_name: "{{ hornet_address }}"
# Your own certificate chain and key, instead of one from the network's CA; and its CA, unless that is public.
hornet_tls_certificate: ""
hornet_tls_key: ""
hornet_tls_ca: ""

hornet_data_dir: /var/lib/hornet
# Old blocks go when the database reaches this size. A checkpoint can take as much again.
hornet_pruning_mb: "{{ hornet_host.disk_mb // 4 }}"
hornet_memory_mb: "{{ ansible_facts.memtotal_mb * 7 // 10 }}"
# A systemd calendar time. Each node restarts within half an hour of it, to take a checkpoint.
hornet_checkpoint_time: "04:00"

hornet_min_memory_mb: 1700
hornet_min_free_mb: 4000
hornet_max_clock_skew_seconds: 30
hornet_wait_seconds: 300
