---
- name: Require a whole run
  ansible.builtin.fail:
    msg: Every node must learn of every other, so this playbook takes neither --limit nor --check.
  when: ansible_check_mode or not hornet_whole_run

- name: Note the time
  ansible.builtin.set_fact:
    hornet_asked_at: "{{ now().timestamp() }}"

- name: Gather facts
  ansible.builtin.setup:
    gather_subset: [hardware, network]

- name: Survey
  ansible.builtin.import_tasks: survey.yml

- name: Introduce each host to the others
  ansible.builtin.set_fact:
    hornet_member:
      name: "{{ inventory_hostname }}"
      address: "{{ hornet_address }}"
      gossip_port: "{{ hornet_gossip_port }}"
      https_name: "{{ hornet_https_name }}"
      url: https://{{ hornet_https_name }}:{{ hornet_https_port }}
      has_ledger: "{{ hornet_host.has_ledger }}"
      shared:
        - "{{ hornet_network_name }}"
        - "{{ hornet_pow_score }}"
        - "{{ hornet_coordinator_host }}"
        - "{{ hornet_ca_file }}"

- name: Refuse what would not work
  ansible.builtin.fail:
    msg: "{{ hornet_faults }}"
  vars:
    hornet_faults: "{{ lookup('template', 'faults.txt.j2') | default('', true) | trim }}"
  when: hornet_faults | length > 0
