---
- name: Copy the token and the supervisor
  ansible.builtin.copy:
    src: "{{ item.src }}"
    dest: "{{ item.dest }}"
    owner: root
    group: "{{ ray_user }}"
    mode: "0640"
  diff: false
  loop:
    - {src: "{{ ray_keys_dir }}/token", dest: "{{ ray_config_dir }}/token"}
    - {src: member.py, dest: "{{ ray_program_dir }}/member.py"}
  loop_control:
    label: "{{ item.dest }}"
  notify: Restart Ray

- name: Write Ray's settings and unit
  ansible.builtin.template:
    src: "{{ item | basename }}.j2"
    dest: "{{ item }}"
    mode: "0644"
  loop: ["{{ ray_config_dir }}/environment", /etc/systemd/system/tanglebed-ray.service]
  notify: Restart Ray

- name: Write the firewall's unit and rules
  ansible.builtin.template:
    src: "{{ item | basename }}.j2"
    dest: "{{ item }}"
    mode: "0644"
  loop: ["{{ ray_config_dir }}/firewall.nft", /etc/systemd/system/tanglebed-firewall.service]
  notify: Reload the firewall

- name: Give logins the same settings, and let the cluster's key in to the head
  ansible.builtin.copy:
    content: "{{ item.text }}\n"
    dest: "{{ ray_home }}/{{ item.name }}"
    owner: "{{ ray_user }}"
    group: "{{ ray_user }}"
    mode: "0600"
  loop:
    - {name: .bashrc, text: "set -a; . {{ ray_config_dir }}/environment; set +a"}
    - {name: .profile, text: ". ~/.bashrc"}
    - {name: .ssh/authorized_keys, text: "{{ ray_keys.public_key if ray_is_head else '' }}"}
  loop_control:
    label: "{{ item.name }}"
