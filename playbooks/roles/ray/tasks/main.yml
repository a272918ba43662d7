---
- name: Check the hosts and the settings
  ansible.builtin.import_tasks: check.yml

- name: Prepare on the control machine
  ansible.builtin.import_tasks: prepare.yml

- name: Set up the hosts
  become: true
  block:
    - name: Install
      ansible.builtin.import_tasks: install.yml

    - name: Configure
      ansible.builtin.import_tasks: configure.yml

    - name: Compile
      ansible.builtin.import_tasks: compile.yml

- name: Apply what has changed
  ansible.builtin.meta: flush_handlers

- name: Hand over the cluster
  ansible.builtin.import_tasks: finish.yml
