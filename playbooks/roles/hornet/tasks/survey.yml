---
- name: Look at the disk, and for an earlier installation
  become: true
  hornet_survey:
    config_dir: "{{ hornet_config_dir }}"
    data_dir: "{{ hornet_data_dir }}"
    snapshot: "{{ hornet_snapshot_file }}"
  register: hornet_host
