---
- name: Survey
  ansible.builtin.import_tasks: survey.yml

- name: Ask the node
  become: true
  ansible.builtin.command: python3 -B {{ hornet_program_dir }}/status.py
  register: hornet_status
  changed_when: false
  failed_when: false
  when: hornet_host.has_ledger

- name: Show the node
  ansible.builtin.debug:
    msg: >-
      {{ (hornet_status.stdout or hornet_status.stderr) ~ '; ' ~ hornet_host.free_mb ~ ' MB of disk free'
         if hornet_host.has_ledger else 'no node is installed' }}
  failed_when: hornet_status.rc | default(1) != 0
