---
- name: Require consent
  ansible.builtin.fail:
    msg: Nothing was deleted. To go on, answer "wipe", or pass -e hornet_confirm=wipe.
  when: hornet_confirm != 'wipe'

- name: Stop
  ansible.builtin.import_tasks: stop.yml

- name: Delete the ledger
  become: true
  ansible.builtin.file:
    path: "{{ hornet_data_dir }}"
    state: absent
  when: hornet_host.data_stamp is not none

- name: Remove the node
  become: true
  when: hornet_host.config_stamp is not none
  block:
    - name: Remove the users
      ansible.builtin.user:
        name: "{{ item }}"
        state: absent
      loop: [hornet, hornet-https]

    - name: Delete the units, programs and settings
      tanglebed_files:
        absent: >-
          {{ hornet_host.units | select('in', hornet_units) | map('regex_replace', '^', '/etc/systemd/system/')
             + [hornet_program_dir, hornet_config_dir] }}
      notify: Reload systemd

# With --limit the network lives on, and the next run brings the wiped hosts back into it.
- name: Delete the network's keys and endpoints
  ansible.builtin.file:
    path: "{{ item }}"
    state: absent
  loop: ["{{ hornet_endpoints_file }}", "{{ hornet_keys_dir }}"]
  delegate_to: localhost
  run_once: true # noqa: run-once[task]
  when: hornet_whole_run and hornet_record | length > 0
