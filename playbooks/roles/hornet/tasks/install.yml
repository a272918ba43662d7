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

# Only a folder with this stamp is ever written to, or wiped.
- name: Make the folders, and stamp them as this network's
  tanglebed_files:
    folders:
      - paths: ["{{ hornet_config_dir }}", "{{ hornet_program_dir }}"]
      - {paths: ["{{ hornet_data_dir }}"], owner: hornet, group: hornet, mode: "0700"}
    files:
      - {folder: "{{ hornet_data_dir }}", names: [network.json], texts: ["{{ hornet_stamp }}"]}
      - {folder: "{{ hornet_config_dir }}", names: [network.json], texts: ["{{ hornet_stamp }}"]}
  vars:
    hornet_stamp: "{{ {'format': hornet_format, 'id': hornet_record.id} | to_json }}\n"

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
