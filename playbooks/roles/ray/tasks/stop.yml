---
- name: Survey
  ansible.builtin.import_tasks: survey.yml

- name: Stop the services, also after a reboot
  become: true
  ansible.builtin.systemd_service:
    name: "{{ item }}"
    state: stopped
    enabled: false
  loop: "{{ ray_units | reverse | select('in', ray_host.units) }}"
