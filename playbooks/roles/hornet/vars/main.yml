---
# Of all that is stored for a network, on the control machine and on the hosts.
hornet_format: 1

# Hidden, so that Ansible does not take its files for inventories.
hornet_keys_dir: "{{ inventory_dir }}/.hornet-network"
hornet_node_keys_dir: "{{ hornet_keys_dir }}/nodes/{{ inventory_hostname }}"
hornet_endpoints_file: "{{ inventory_dir }}/endpoints.toml"
hornet_record: >-
  {{ lookup('file', hornet_keys_dir ~ '/network.json') | from_json
     if (hornet_keys_dir ~ '/network.json') is file else {} }}
hornet_founded: "{{ (hornet_keys_dir ~ '/genesis.bin') is file }}"

hornet_config_dir: /etc/hornet
hornet_program_dir: /usr/local/lib/hornet
hornet_snapshot_file: "{{ hornet_data_dir }}/snapshots/full.bin"
hornet_rest_address: 127.0.0.1:14265
hornet_inx_address: 127.0.0.1:9029

hornet_arch: "{{ {'aarch64': 'arm64', 'x86_64': 'amd64'}[ansible_facts.architecture] | default('') }}"
hornet_is_coordinator: "{{ inventory_hostname == hornet_coordinator_host }}"
hornet_whole_run: "{{ groups.hornet is subset(ansible_play_hosts) }}"
hornet_members: "{{ groups.hornet | map('extract', hostvars, 'hornet_member') }}"
hornet_peers: "{{ hornet_members | rejectattr('name', 'eq', inventory_hostname) }}"
hornet_holders: "{{ hornet_members | selectattr('has_ledger') | map(attribute='name') }}"
hornet_ca_file: >-
  {{ hornet_keys_dir ~ '/ca.pem' if not hornet_tls_certificate
     else hornet_tls_ca and [inventory_dir, hornet_tls_ca | expanduser] | path_join }}

hornet_builds_dir: "{{ [inventory_dir, hornet_cache_dir | expanduser] | path_join }}/{{ hornet_arch }}"
hornet_programs:
  - name: hornet
    module: github.com/iotaledger/hornet/v2
    version: "{{ hornet_version }}"
    built: "{{ hornet_builds_dir }}/hornet-{{ hornet_version }}"
    own: "{{ hornet_binary }}"
    variable: hornet_binary
    needed: true
  - name: inx-coordinator
    module: github.com/iotaledger/inx-coordinator
    version: "{{ hornet_coordinator_version }}"
    built: "{{ hornet_builds_dir }}/inx-coordinator-{{ hornet_coordinator_version }}"
    own: "{{ hornet_coordinator_binary }}"
    variable: hornet_coordinator_binary
    needed: "{{ hornet_is_coordinator }}"

hornet_node_services: [hornet.service, hornet-https.service, hornet-links.service, hornet-checkpoint.timer]
hornet_coordinator_services: [hornet-journal.service, hornet-coordinator.service]
hornet_services: "{{ hornet_node_services + (hornet_coordinator_services if hornet_is_coordinator else []) }}"
hornet_units: "{{ hornet_node_services + hornet_coordinator_services + ['hornet-checkpoint.service'] }}"
