---
- name: Copy the secrets
  ansible.builtin.copy:
    src: "{{ [inventory_dir, item.src | expanduser] | path_join }}"
    dest: "{{ item.dest }}"
    owner: root
    group: "{{ item.reader }}"
    mode: "0640"
  diff: false
  loop:
    - src: "{{ hornet_node_keys_dir }}/identity.key"
      dest: "{{ hornet_data_dir }}/p2pstore/identity.key"
      reader: hornet
    - src: "{{ hornet_node_keys_dir }}/token"
      dest: "{{ hornet_config_dir }}/token"
      reader: hornet
    - src: "{{ hornet_tls_certificate or hornet_node_keys_dir ~ '/tls.pem' }}"
      dest: "{{ hornet_config_dir }}/tls.pem"
      reader: hornet-https
    - src: "{{ hornet_tls_key or hornet_node_keys_dir ~ '/tls.key' }}"
      dest: "{{ hornet_config_dir }}/tls.key"
      reader: hornet-https
    - src: "{{ hornet_keys_dir }}/coordinator.env"
      dest: "{{ hornet_config_dir }}/coordinator.env"
      reader: root
  loop_control:
    label: "{{ item.dest }}"
  when: hornet_is_coordinator or item.dest is not search('/coordinator.env$')
  notify: Restart Hornet

- name: Write the settings and the systemd units
  hornet_files:
    folder: "{{ item.folder }}"
    names: "{{ item.names }}"
    texts: "{{ query('template', *(item.names | product(['.j2']) | map('join'))) }}"
    owner: root
    group: "{{ item.reader }}"
    mode: "{{ '0644' if item.reader == 'root' else '0640' }}"
  loop:
    - folder: "{{ hornet_config_dir }}"
      names: "{{ ['config.json', 'peering.json'] + (['coordinator.json'] if hornet_is_coordinator else []) }}"
      reader: hornet
    - folder: "{{ hornet_config_dir }}"
      names: [nginx.conf]
      reader: hornet-https
    - folder: /etc/systemd/system
      names: "{{ hornet_services + ['hornet-checkpoint.service'] }}"
      reader: root
  loop_control:
    label: "{{ item.names | join(', ') }}"
  notify: Restart Hornet
