---
- name: Start the services
  become: true
  tanglebed_units:
    names: "{{ ray_units }}"
    running: true

- name: Wait until the host is in the cluster
  become: true
  ansible.builtin.command:
    argv: "{{ ray_as_user + ['python', ray_program_dir ~ '/member.py', 'wait', ray_address, ray_wait_seconds | string] }}"
  changed_when: false

- name: Finish on the control machine
  delegate_to: localhost
  when: ray_is_head
  block:
    - name: See that the head lets this machine in, and asks for a token
      ansible.builtin.uri:
        url: http://{{ ray_address }}:8265/api/jobs/
        use_proxy: false
        timeout: 5
        status_code: 401
      register: ray_answer
      until: ray_answer.status == 401
      retries: "{{ ray_wait_seconds | int // 5 + 1 }}"
      delay: 2

    - name: Write the cluster file
      ansible.builtin.template:
        src: cluster.yaml.j2
        dest: "{{ ray_cluster_file }}"
        mode: "0644"
