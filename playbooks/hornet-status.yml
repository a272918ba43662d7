---
- name: Show the private Tangle's nodes
  hosts: hornet
  gather_facts: false
  tasks:
    - name: Report
      ansible.builtin.import_role:
        name: hornet
        tasks_from: status
