---
# Settings for the Ray cluster, which spans two groups. playbooks/roles/ray/defaults/main.yml has them all.
# ray_callers: [192.168.1.0/24]
