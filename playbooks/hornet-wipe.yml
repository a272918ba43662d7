---
- name: Delete the private Tangle
  hosts: hornet
  gather_facts: false
  any_errors_fatal: true
  vars_prompt:
    - name: hornet_confirm
      prompt: This deletes the ledger and the keys for good. Type "wipe" to go on
      private: false
  tasks:
    - name: Wipe
      ansible.builtin.import_role:
        name: hornet
        tasks_from: wipe
