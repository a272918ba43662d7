---
- name: Check the hosts and the settings
  ansible.builtin.import_tasks: check.yml

- name: Build the programs
  ansible.builtin.include_tasks: build.yml
  loop: "{{ hornet_programs | selectattr('needed') | rejectattr('own') }}"
  loop_control:
    loop_var: hornet_program
    label: "{{ hornet_program.name }}"

- name: Make the keys that are missing
  hornet_keys:
    folder: "{{ hornet_keys_dir }}"
    settings:
      format: "{{ hornet_format }}"
      name: "{{ hornet_network_name }}"
      pow_score: "{{ hornet_pow_score | int }}"
      coordinator: "{{ hornet_coordinator_host }}"
    nodes: "{{ hornet_members | items2dict('name', 'https_name') }}"
  register: hornet_keys
  delegate_to: localhost
  run_once: true # noqa: run-once[task]

- name: Set up the hosts
  become: true
  block:
    - name: Install
      ansible.builtin.import_tasks: install.yml

    - name: Configure
      ansible.builtin.import_tasks: configure.yml

    - name: Found the ledger
      ansible.builtin.import_tasks: found.yml
      when: hornet_is_coordinator and not hornet_founded and hornet_holders is subset([inventory_hostname])

- name: Restart what has changed
  ansible.builtin.meta: flush_handlers

- name: Start the nodes that have the ledger
  ansible.builtin.import_tasks: start.yml
  when: hornet_host.has_ledger or (hornet_is_coordinator and not hornet_holders)

- name: Bring in the other nodes
  ansible.builtin.include_tasks: join.yml
  when: not hornet_host.has_ledger and (hornet_holders | length > 0 or not hornet_is_coordinator)

- name: Hand over the network
  ansible.builtin.import_tasks: finish.yml
