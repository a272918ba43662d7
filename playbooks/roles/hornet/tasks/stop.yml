---
- name: Survey
  ansible.builtin.import_tasks: survey.yml

- name: Stop the services, also after a reboot
  become: true
  ansible.builtin.systemd_service:
    name: "{{ item }}"
    state: stopped
    enabled: false
  loop: "{{ (hornet_node_services + hornet_coordinator_services) | reverse | select('in', hornet_host.units) }}"
  when: hornet_host.config_stamp is not none
