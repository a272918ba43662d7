---
# Settings for the private Tangle. playbooks/roles/hornet/defaults/main.yml has them all.
# hornet_pow_score: 55
# hornet_data_dir: /mnt/ssd/hornet
