---
- name: Take a snapshot from a node that has the ledger
  become: true
  delegate_to: >-
    {{ hornet_holders[0] if hornet_holders and hornet_coordinator_host not in hornet_holders
       else hornet_coordinator_host }}
  run_once: true # noqa: run-once[task]
  block:
    - name: Choose the snapshot
      ansible.builtin.command: python3 -B {{ hornet_program_dir }}/snapshot.py {{ hornet_wait_seconds }}
      register: hornet_snapshot
      changed_when: false

    - name: Fetch the snapshot
      ansible.builtin.fetch:
        src: "{{ hornet_snapshot.stdout }}"
        dest: "{{ hornet_keys_dir }}/joining.bin"
        flat: true

- name: Give the node its snapshot
  become: true
  ansible.builtin.copy:
    src: "{{ hornet_keys_dir }}/joining.bin"
    dest: "{{ hornet_snapshot_file }}"
    owner: hornet
    group: hornet
    mode: "0600"

- name: Start
  ansible.builtin.import_tasks: start.yml
