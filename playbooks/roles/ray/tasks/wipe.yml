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
  tanglebed_files:
    absent: >-
      {{ ray_units | map('regex_replace', '^', '/etc/systemd/system/')
         + [ray_nftables_drop_in, ray_program_dir, ray_scratch_dir, ray_config_dir]
         + ray_in_home | map('regex_replace', '^', ray_home ~ '/') }}
  vars:
    ray_in_home: [.bashrc, .profile, .ray, .ssh, .submitted, ray_bootstrap_config.yaml, ray_bootstrap_key.pem]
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
