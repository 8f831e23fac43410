# A profile for Snakemake 7.
cluster: sbatch --parsable --cpus-per-task {threads} --mem {resources.mem_mb} --output logs/%j.log
cluster-status: job-status
cluster-cancel: scancel
jobs: 100
restart-times: 3
latency-wait: 30
