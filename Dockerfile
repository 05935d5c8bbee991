ARG BASE=python:3.11-slim-bookworm
# hadolint ignore=DL3006
FROM ${BASE}

# LightGBM needs libgomp. Debian keeps only its newest build, so it cannot be pinned.
# hadolint ignore=DL3008
RUN dpkg -s libgomp1 >/dev/null 2>&1 \
    || { apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*; }

WORKDIR /physionet2019
COPY requirements.txt ./
RUN python -m venv /opt/venv && /opt/venv/bin/pip install --no-cache-dir -r requirements.txt

# Compiled code is cached for a generic processor, so that it loads on any host.
ENV PATH=/opt/venv/bin:$PATH \
    PYTHONPATH=/physionet2019 \
    NUMBA_CACHE_DIR=/opt/numba-cache \
    NUMBA_CPU_NAME=generic

COPY . ./
RUN printf '#!/bin/sh\nexec python -m sepsiscast "$@"\n' > /opt/venv/bin/sepsiscast \
    && chmod +x /opt/venv/bin/sepsiscast \
    && python -m compileall -q sepsiscast \
    && python driver.py examples /tmp/warm \
    && python -c "import numpy, get_sepsis_score as entry; model = entry.load_sepsis_model(); \
[entry.get_sepsis_score(numpy.full((2, 41), numpy.nan)[:hours, :40], model) for hours in (1, 2)]" \
    && rm -r /tmp/warm \
    && chmod -R a+rX /physionet2019 /opt/numba-cache

CMD ["python", "driver.py", "/input", "/output"]
