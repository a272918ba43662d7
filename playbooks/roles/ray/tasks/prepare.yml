---
- name: Gather Python and wheels for each kind of host, which downloads about 400 MB the first time
  ansible.builtin.command:
    argv:
      - "{{ ansible_playbook_python }}"
      - "{{ role_path }}/files/pack.py"
      - "{{ [inventory_dir, ray_cache_dir | expanduser] | path_join }}"
      - "{{ ansible_facts.architecture }}"
      - "{{ ray_host.glibc }}"
      - "{{ ray_python_dir }}"
  register: ray_packing
  changed_when: false # It only fills a cache.
  delegate_to: localhost
  throttle: 1 # Hosts of one kind share a download.

- name: Name what is to be installed
  ansible.builtin.set_fact:
    ray_libraries: "{{ (ray_packing.stdout | from_json).libraries }}"
    ray_source: "{{ (ray_packing.stdout | from_json).source }}"
    # One host's, in case the checkout is edited meanwhile.
    ray_wheel: "{{ (hostvars[ray_head.name].ray_packing.stdout | from_json).wheel }}"

- name: Make the token and the SSH key, if they are missing
  ray_keys:
    folder: "{{ ray_keys_dir }}"
  register: ray_keys
  delegate_to: localhost
  run_once: true # noqa: run-once[task]
