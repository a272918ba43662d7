---
- name: Write the protocol's parameters
  ansible.builtin.template:
    src: protocol.json.j2
    dest: "{{ hornet_config_dir }}/protocol.json"
    mode: "0644"

# systemd hands over the coordinator's keys, so they pass through no command line and no log.
- name: Make the first snapshot and the first milestone
  ansible.builtin.command:
    cmd: >-
      systemd-run --quiet --wait --pipe --collect --uid=hornet --working-directory={{ hornet_data_dir }}
      --property=EnvironmentFile={{ hornet_config_dir }}/coordinator.env
      {{ hornet_program_dir }}/hornet tool {{ item.tool }}
    creates: "{{ item.creates }}"
  loop:
    - creates: "{{ hornet_snapshot_file }}"
      tool: >-
        snap-gen --protocolParametersPath={{ hornet_config_dir }}/protocol.json
        --mintAddress={{ hornet_record.mint_address }} --outputPath={{ hornet_snapshot_file }}
    - creates: "{{ hornet_data_dir }}/coordinator.state"
      tool: >-
        bootstrap-private-tangle --configFile={{ hornet_config_dir }}/config.json
        --snapshotPath={{ hornet_snapshot_file }} --databasePath=database --databaseEngine=pebble
        --cooStatePath=coordinator.state
  loop_control:
    label: "{{ item.creates }}"

# Last, because this copy is what marks the network as founded.
- name: Keep the first snapshot
  ansible.builtin.fetch:
    src: "{{ hornet_snapshot_file }}"
    dest: "{{ hornet_keys_dir }}/genesis.bin"
    flat: true
