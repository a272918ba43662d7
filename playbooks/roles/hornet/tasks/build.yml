---
- name: Build a program on the control machine
  delegate_to: localhost
  throttle: 1 # Hosts of one architecture share a build.
  vars:
    hornet_release: "{{ hornet_program.module }}@{{ hornet_program.version }}"
  block:
    - name: Download the Go module
      ansible.builtin.command:
        argv: [go, mod, download, -json, "{{ hornet_release }}"]
        chdir: /
      register: hornet_download
      changed_when: true
      when: hornet_program.built is not file

    # In the module's own folder, so that its go.sum fixes every dependency.
    - name: Compile, which takes minutes the first time
      ansible.builtin.command:
        argv:
          - go
          - build
          - -mod=readonly
          - -buildvcs=false
          - -trimpath
          - -gcflags=all=-dwarf=false # The linker would drop it.
          - -ldflags=-s -w
          - -o
          - "{{ hornet_program.built }}"
        chdir: "{{ (hornet_download.stdout | from_json).Dir }}"
        creates: "{{ hornet_program.built }}"
      environment:
        CGO_ENABLED: "0"
        GOARCH: "{{ hornet_arch }}"
        GOOS: linux
        GOWORK: "off"
      when: hornet_program.built is not file
  rescue:
    - name: Explain the failed build
      ansible.builtin.fail:
        msg: >-
          Could not build {{ hornet_release }}. The control machine needs Go 1.27 or newer, and access to
          Go modules. Or set {{ hornet_program.variable }} to a program of your own. The error was:
          {{ ansible_failed_result.stderr | default('') or ansible_failed_result.stdout | default('')
             or ansible_failed_result.msg }}
