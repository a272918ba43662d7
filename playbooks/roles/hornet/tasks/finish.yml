---
- name: Wait until the node is healthy, has its peers, and confirms a new milestone
  become: true
  ansible.builtin.command: python3 -B {{ hornet_program_dir }}/status.py {{ hornet_wait_seconds }}
  changed_when: false

- name: See that HTTPS answers, and asks for a token
  ansible.builtin.uri:
    url: "{{ hornet_member.url }}/api/core/v2/info"
    ca_path: "{{ hornet_ca_file or omit }}"
    use_proxy: false
    status_code: [400, 401]
  delegate_to: localhost

- name: Write the endpoints file
  ansible.builtin.template:
    src: endpoints.toml.j2
    dest: "{{ hornet_endpoints_file }}"
    mode: "0600"
  diff: false
  delegate_to: localhost
  run_once: true # noqa: run-once[task]
