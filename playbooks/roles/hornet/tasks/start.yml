---
- name: Start the services
  become: true
  tanglebed_units:
    names: "{{ hornet_services }}"
    running: true
