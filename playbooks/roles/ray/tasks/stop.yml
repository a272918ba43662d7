---
- name: Survey
  ansible.builtin.import_tasks: survey.yml

- name: Stop the services, also after a reboot
  become: true
  tanglebed_units:
    names: "{{ ray_units | reverse | select('in', ray_host.units) }}"
    running: false
