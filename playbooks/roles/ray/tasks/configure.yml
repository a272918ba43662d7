---
- name: Write Ray's token, supervisor, settings and unit
  tanglebed_files:
    files:
      - folder: "{{ ray_config_dir }}"
        names: [token]
        texts: "{{ query('file', ray_keys_dir ~ '/token', rstrip=false) }}"
        group: "{{ ray_user }}"
        mode: "0640"
      - folder: "{{ ray_program_dir }}"
        names: [member.py]
        texts: "{{ query('file', 'member.py', rstrip=false) }}"
        group: "{{ ray_user }}"
        mode: "0640"
      - folder: "{{ ray_config_dir }}"
        names: [environment]
        texts: "{{ query('template', 'environment.j2') }}"
      - folder: /etc/systemd/system
        names: [tanglebed-ray.service]
        texts: "{{ query('template', 'tanglebed-ray.service.j2') }}"
  notify: Restart Ray

- name: Write the firewall's unit and rules
  tanglebed_files:
    files:
      - folder: "{{ ray_config_dir }}"
        names: [firewall.nft]
        texts: "{{ query('template', 'firewall.nft.j2') }}"
      - folder: /etc/systemd/system
        names: [tanglebed-firewall.service, "{{ ray_nftables_drop_in | relpath('/etc/systemd/system') }}"]
        texts: "{{ query('template', 'tanglebed-firewall.service.j2', 'tanglebed.conf.j2') }}"
  notify: Reload the firewall

- name: Give logins the same settings, and let the cluster's key in to the head
  tanglebed_files:
    files:
      - folder: "{{ ray_home }}"
        names: [.bashrc, .profile, .ssh/authorized_keys]
        texts:
          - "set -a; . {{ ray_config_dir }}/environment; set +a\n"
          - ". ~/.bashrc\n"
          - "{{ ray_keys.public_key if ray_is_head else '' }}\n"
        owner: "{{ ray_user }}"
        group: "{{ ray_user }}"
        mode: "0600"
