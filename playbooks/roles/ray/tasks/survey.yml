---
- name: See what the host has
  become: true
  ray_survey:
    program_dir: "{{ ray_program_dir }}"
    scratch_dir: "{{ ray_scratch_dir }}"
    user: "{{ ray_user }}"
  register: ray_host
