---
- name: Remove the Ray cluster, and keep the results on its head
  hosts: ray:submitters
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Wipe
      ansible.builtin.import_role:
        name: ray
        tasks_from: wipe
