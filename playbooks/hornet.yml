---
- name: Check the inventory
  hosts: localhost
  gather_facts: false
  tasks:
    # A play on an empty group would do nothing, and succeed.
    - name: Require two hosts
      ansible.builtin.fail:
        msg: >-
          A private Tangle needs at least two hosts in the inventory's group "hornet", because a Hornet
          without a peer never becomes healthy. It has {{ groups.hornet | default([]) | length }}.
          For a node on one machine, run "tanglebed serve".
      when: groups.hornet | default([]) | length < 2

- name: Set up a private Tangle
  hosts: hornet
  gather_facts: false
  any_errors_fatal: true
  force_handlers: true
  roles:
    - hornet
