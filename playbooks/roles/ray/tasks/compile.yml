---
- name: Compile the kernels
  vars:
    ray_build: "{{ [ray_libraries | basename, ray_wheel | dirname | basename, ray_kernels] | to_json | hash('sha256') }}"
  when: ray_host.compiled != ray_build
  block:
    - name: Compile the kernels, which takes minutes the first time
      ansible.builtin.command:
        argv: "{{ ray_as_user + ['python', '-m', 'orchestrator.engine.warmup', ray_kernels | to_json] }}"
      changed_when: true

    - name: Note what is compiled
      ansible.builtin.copy:
        content: "{{ ray_build }}"
        dest: "{{ ray_scratch_dir }}/compiled"
        mode: "0644"
