---
- name: Stop the private Tangle, and keep its data
  hosts: hornet
  gather_facts: false
  tasks:
    - name: Stop
      ansible.builtin.import_role:
        name: hornet
        tasks_from: stop
