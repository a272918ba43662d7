---
- name: Survey
  ansible.builtin.import_tasks: survey.yml

- name: Stop the services, also after a reboot
  become: true
  tanglebed_units:
    names: "{{ (hornet_node_services + hornet_coordinator_services) | reverse | select('in', hornet_host.units) }}"
    running: false
  when: hornet_host.config_stamp is not none
