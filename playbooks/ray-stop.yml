---
- name: Stop the Ray cluster
  hosts: ray:submitters
  gather_facts: false
  tasks:
    - name: Stop
      ansible.builtin.import_role:
        name: ray
        tasks_from: stop
