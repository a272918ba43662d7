---
- name: Reload systemd
  become: true
  ansible.builtin.systemd_service:
    daemon_reload: true
  listen: Restart Hornet

# The other services are part of hornet.service. The module cannot leave a node alone that has yet to start.
- name: Restart what is running # noqa: command-instead-of-module
  become: true
  ansible.builtin.command: systemctl try-restart hornet.service hornet-checkpoint.timer
  register: hornet_restart
  changed_when: hornet_restart.rc == 0
  failed_when: hornet_restart.rc not in [0, 5] # 5: the run failed before the units were written
  listen: Restart Hornet
