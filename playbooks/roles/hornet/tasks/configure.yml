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

- name: Write the settings
  ansible.builtin.template:
    src: "{{ item }}.j2"
    dest: "{{ hornet_config_dir }}/{{ item }}"
    owner: root
    group: "{{ 'hornet-https' if item == 'nginx.conf' else 'hornet' }}"
    mode: "0640"
  diff: false # config.json holds the salt.
  loop: "{{ ['config.json', 'peering.json', 'nginx.conf'] + (['coordinator.json'] if hornet_is_coordinator else []) }}"
  notify: Restart Hornet

- name: Write the systemd units
  ansible.builtin.template:
    src: "{{ item }}.j2"
    dest: /etc/systemd/system/{{ item }}
    mode: "0644"
  loop: "{{ hornet_services + ['hornet-checkpoint.service'] }}"
  notify: Restart Hornet
