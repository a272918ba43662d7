---
- name: Check the inventory
  hosts: localhost
  gather_facts: false
  tasks:
    # A play on an empty group would do nothing, and succeed.
    - name: Require a head
      ansible.builtin.fail:
        msg: A Ray cluster needs at least one host in the inventory's group "ray". The first is the head.
      when: not groups.ray | default([])

- name: Set up a Ray cluster
  hosts: ray:submitters
  gather_facts: false
  any_errors_fatal: true
  force_handlers: true
  roles:
    - ray
