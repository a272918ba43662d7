---
- name: Reload systemd
  become: true
  ansible.builtin.systemd_service:
    daemon_reload: true
  listen: [Reload the firewall, Restart Ray]

- name: Load the firewall's rules
  become: true
  ansible.builtin.systemd_service:
    name: tanglebed-firewall.service
    state: reloaded
  listen: Reload the firewall

# The role's last tasks start it again.
- name: Stop Ray
  ansible.builtin.include_tasks: halt.yml
  listen: Restart Ray
