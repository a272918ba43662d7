---
- name: Install nginx
  when: not hornet_host.has_nginx
  block:
    - name: Install nginx without starting it
      ansible.builtin.apt:
        name: nginx-light
        update_cache: true
        policy_rc_d: 101

    # Hornet gets an nginx of its own.
    - name: Keep nginx's sample site off
      ansible.builtin.systemd_service:
        name: nginx
        enabled: false

- name: Add the users
  ansible.builtin.user:
    name: "{{ item }}"
    system: true
    home: /nonexistent
    create_home: false
    shell: /usr/sbin/nologin
  loop: [hornet, hornet-https]

- name: Make the folders
  ansible.builtin.file:
    path: "{{ item }}"
    state: directory
    mode: "0755"
  loop: >-
    {{ [hornet_config_dir, hornet_program_dir] + ([] if hornet_host.data_stamp else [hornet_data_dir]) }}

# Only a folder with this stamp is ever written to, or wiped.
- name: Stamp the folders as this network's
  ansible.builtin.copy:
    content: "{{ {'format': hornet_format, 'id': hornet_record.id} | to_json }}\n"
    dest: "{{ item }}/network.json"
    mode: "0644"
  loop: ["{{ hornet_data_dir }}", "{{ hornet_config_dir }}"]

- name: Make the node's folders
  ansible.builtin.file:
    path: "{{ item }}"
    state: directory
    owner: hornet
    group: hornet
    mode: "0700"
  loop: ["{{ hornet_data_dir }}", "{{ hornet_data_dir }}/p2pstore", "{{ hornet_snapshot_file | dirname }}"]

- name: Copy the programs
  ansible.builtin.copy:
    src: "{{ [inventory_dir, item.own | expanduser or item.built] | path_join }}"
    dest: "{{ hornet_program_dir }}/{{ item.name }}"
    mode: "0755"
    validate: "%s --version"
  loop: "{{ hornet_programs | selectattr('needed') }}"
  loop_control:
    label: "{{ item.name }}"
  notify: Restart Hornet

- name: Copy the scripts
  hornet_files:
    folder: "{{ hornet_program_dir }}"
    names: "{{ hornet_scripts }}"
    texts: "{{ query('file', *hornet_scripts, rstrip=false) }}"
    mode: "0644"
  vars:
    hornet_scripts: >-
      {{ ['node.py', 'checkpoint.py', 'links.py', 'status.py', 'snapshot.py']
         + (['journal.py', 'resume.py'] if hornet_is_coordinator else []) }}
  notify: Restart Hornet
