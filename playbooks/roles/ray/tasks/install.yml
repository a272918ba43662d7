---
- name: Install the tools that the host lacks
  ansible.builtin.apt:
    name: "{{ ray_host.lacks }}"
    update_cache: true
  when: ray_host.lacks | length > 0

# `ray submit` logs in to the head as this user.
- name: Add the user
  ansible.builtin.user:
    name: "{{ ray_user }}"
    system: true
    home: "{{ ray_home }}"
    create_home: false
    shell: /bin/bash
    password: "*"

- name: Make the folders
  tanglebed_files:
    folders:
      - paths: ["{{ ray_config_dir }}", "{{ ray_nftables_drop_in | dirname }}"]
      - paths: ["{{ ray_home }}", "{{ ray_home }}/.ssh", "{{ ray_scratch_dir }}"]
        owner: "{{ ray_user }}"
        group: "{{ ray_user }}"
        mode: "0750"

- name: Install the package
  when: ray_host.installed != ray_wanted
  vars:
    ray_wanted:
      libraries: "{{ ray_libraries | basename }}"
      package: "{{ ray_wheel | dirname | basename }}"
    ray_renew: "{{ ray_host.installed.libraries | default('') != ray_wanted.libraries }}"
    ray_wheels: "{{ ray_program_dir }}/wheels"
  block:
    - name: Keep Ray from running half of each version
      ansible.builtin.import_tasks: halt.yml

    - name: Clear the way
      tanglebed_files:
        absent: "{{ [ray_program_dir] if ray_renew else [ray_program_dir ~ '/installed.json', ray_wheels] }}"

    - name: Copy the wheels
      ansible.builtin.copy:
        src: "{{ item }}"
        dest: "{{ ray_wheels }}/"
        mode: "0644"
        directory_mode: "0755"
      loop: "{{ [ray_wheel] + ([ray_libraries] if ray_renew else []) }}"

    - name: Install the wheels
      ansible.builtin.script:
        cmd: install.sh {{ [ray_python_dir, ray_venv, ray_wheels] | map('quote') | join(' ') }}
      changed_when: true

    - name: Note what is installed
      ansible.builtin.copy:
        content: "{{ ray_wanted | to_json }}\n"
        dest: "{{ ray_program_dir }}/installed.json"
        mode: "0644"
