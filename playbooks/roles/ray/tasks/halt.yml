---
# The module fails on a unit that has yet to be written, which is status 5.
- name: Stop Ray # noqa: command-instead-of-module
  become: true
  ansible.builtin.command: systemctl stop tanglebed-ray.service
  register: ray_halt
  changed_when: ray_halt.rc == 0
  failed_when: ray_halt.rc not in [0, 5]
