---
- name: Stop
  ansible.builtin.import_tasks: stop.yml

- name: Remove the firewall's rules
  become: true
  ansible.builtin.command:
    cmd: nft --file -
    stdin: "table inet tanglebed\ndelete table inet tanglebed"
    removes: "{{ ray_config_dir }}/firewall.nft"

# The user and its home stay, since results may lie there.
- name: Delete the units, programs, settings and keys
  become: true
  ansible.builtin.file:
    path: "{{ item }}"
    state: absent
  loop: >-
    {{ ray_units | map('regex_replace', '^', '/etc/systemd/system/') + [ray_program_dir, ray_scratch_dir, ray_config_dir]
       + ['.bashrc', '.profile', '.ssh/authorized_keys', '.ray', 'ray_bootstrap_key.pem', 'ray_bootstrap_config.yaml']
         | map('regex_replace', '^', ray_home ~ '/') }}
  notify: Reload systemd

# With --limit the cluster lives on.
- name: Delete the cluster's keys and file
  ansible.builtin.file:
    path: "{{ item }}"
    state: absent
  loop: ["{{ ray_cluster_file }}", "{{ ray_keys_dir }}"]
  delegate_to: localhost
  run_once: true # noqa: run-once[task]
  when: ray_whole_run and ray_keys_dir is directory
