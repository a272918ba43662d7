---
- name: Require a whole run
  ansible.builtin.fail:
    msg: All hosts must get the same code and learn of each other, so this playbook takes neither --limit nor --check.
  when: ansible_check_mode or not ray_whole_run

- name: Gather facts
  ansible.builtin.setup:
    gather_subset: [hardware, network]

- name: Survey
  ansible.builtin.import_tasks: survey.yml

- name: Introduce each host to the others
  ansible.builtin.set_fact:
    ray_member:
      name: "{{ inventory_hostname }}"
      address: "{{ ray_address }}"

- name: Refuse what would not work
  ansible.builtin.fail:
    msg: "{{ ray_faults }}"
  vars:
    ray_faults: "{{ lookup('template', 'faults.txt.j2') | default('', true) | trim }}"
  when: ray_faults | length > 0

- name: Require addresses for the firewall
  ray_addresses:
    host: "{{ ray_address }}"
    ssh_client: "{{ ansible_facts.env.SSH_CLIENT | default('') | split(' ') | first }}"
    callers: "{{ ray_callers }}"
    reachable: "{{ ray_reachable }}"
    hornet: "{{ lookup('template', 'hornet-hosts.txt.j2') | default('', true) | split }}"
    endpoints: "{{ inventory_dir }}/endpoints.toml"
  register: ray_allowed
  delegate_to: localhost
