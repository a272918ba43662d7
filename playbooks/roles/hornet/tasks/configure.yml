---
# These may be the user's own, in any encoding.
- name: Copy the certificate and its key
  ansible.builtin.copy:
    src: "{{ [inventory_dir, item.own | expanduser or hornet_node_keys_dir ~ '/' ~ item.name] | path_join }}"
    dest: "{{ hornet_config_dir }}/{{ item.name }}"
    owner: root
    group: hornet-https
    mode: "0640"
  diff: false
  loop:
    - {name: tls.pem, own: "{{ hornet_tls_certificate }}"}
    - {name: tls.key, own: "{{ hornet_tls_key }}"}
  loop_control:
    label: "{{ item.name }}"
  notify: Restart Hornet

- name: Write the node's secrets, settings, scripts and systemd units
  tanglebed_files:
    folders:
      - paths: ["{{ hornet_data_dir }}/p2pstore", "{{ hornet_snapshot_file | dirname }}"]
        owner: hornet
        group: hornet
        mode: "0700"
    files:
      - folder: "{{ hornet_data_dir }}/p2pstore"
        names: [identity.key]
        texts: "{{ query('file', hornet_node_keys_dir ~ '/identity.key', rstrip=false) }}"
        group: hornet
        mode: "0640"
      - folder: "{{ hornet_config_dir }}"
        names: "{{ ['token'] + hornet_settings }}"
        texts: >-
          {{ query('file', hornet_node_keys_dir ~ '/token', rstrip=false)
             + query('template', *(hornet_settings | product(['.j2']) | map('join'))) }}
        group: hornet
        mode: "0640"
      - folder: "{{ hornet_config_dir }}"
        names: [nginx.conf]
        texts: "{{ query('template', 'nginx.conf.j2') }}"
        group: hornet-https
        mode: "0640"
      - folder: "{{ hornet_program_dir }}"
        names: "{{ hornet_scripts }}"
        texts: "{{ query('file', *hornet_scripts, rstrip=false) }}"
      - folder: /etc/systemd/system
        names: "{{ hornet_own_units }}"
        texts: "{{ query('template', *(hornet_own_units | product(['.j2']) | map('join'))) }}"
  vars:
    hornet_settings: "{{ ['config.json', 'peering.json'] + (['coordinator.json'] if hornet_is_coordinator else []) }}"
    hornet_scripts: >-
      {{ ['node.py', 'checkpoint.py', 'links.py', 'status.py', 'snapshot.py']
         + (['journal.py', 'resume.py'] if hornet_is_coordinator else []) }}
    hornet_own_units: "{{ hornet_services + ['hornet-checkpoint.service'] }}"
  notify: Restart Hornet

- name: Write the coordinator's keys
  tanglebed_files:
    files:
      - folder: "{{ hornet_config_dir }}"
        names: [coordinator.env]
        texts: "{{ query('file', hornet_keys_dir ~ '/coordinator.env', rstrip=false) }}"
        mode: "0640"
  when: hornet_is_coordinator
  notify: Restart Hornet
