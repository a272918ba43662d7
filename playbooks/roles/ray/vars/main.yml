---
# Of cluster.yaml's metadata.
ray_format: 1

# Hidden, so that Ansible does not take its files for inventories.
ray_keys_dir: "{{ inventory_dir }}/.ray-cluster"
ray_cluster_file: "{{ inventory_dir }}/cluster.yaml"

ray_user: tanglebed
ray_home: /var/lib/tanglebed
ray_config_dir: /etc/tanglebed
ray_program_dir: /opt/tanglebed
ray_scratch_dir: /var/cache/tanglebed
ray_python_dir: "{{ ray_program_dir }}/python"
ray_venv: "{{ ray_program_dir }}/venv"
ray_nftables_drop_in: /etc/systemd/system/nftables.service.d/tanglebed.conf
ray_units: [tanglebed-firewall.service, tanglebed-ray.service]

ray_hosts: "{{ (groups.ray + groups.submitters | default([])) | unique }}"
ray_whole_run: "{{ ray_hosts is subset(ansible_play_hosts) }}"
ray_is_head: "{{ inventory_hostname == groups.ray[0] }}"
ray_members: "{{ ray_hosts | map('extract', hostvars, 'ray_member') }}"
ray_head: "{{ ray_members[0] }}"

ray_settings:
  PATH: "{{ ray_venv }}/bin:/usr/local/bin:/usr/bin:/bin"
  # Of all the libraries, only what is imported gets compiled.
  PYTHONPYCACHEPREFIX: "{{ ray_scratch_dir }}/bytecode"
  TANGLEBED_CACHE: "{{ ray_scratch_dir }}"
  # Ray Client's server forks for each caller, and gRPC's handlers crash the child now and then.
  GRPC_ENABLE_FORK_SUPPORT: "0"
  RAY_TMPDIR: "{{ ray_scratch_dir }}"
  RAY_ADDRESS: "{{ ray_head.address }}:6379"
  RAY_AUTH_MODE: token
  RAY_AUTH_TOKEN_PATH: "{{ ray_config_dir }}/token"
  RAY_DEFAULT_PYTHON_VERSION_MATCH_LEVEL: minor
  RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER: "0" # See member.py.
  RAY_USAGE_STATS_ENABLED: "0"
  RAY_USAGE_STATS_REPORT_URL: disabled
  RAY_worker_niceness: "0" # At Ray's 15, any other work keeps actors from keeping time.

# A command's prefix, to run it as Ray's processes run.
ray_as_user: >-
  {{ ['runuser', '-u', ray_user, '--', 'bash', '-c', '. ~/.bashrc && cd && exec "$@"', 'bash'] }}
