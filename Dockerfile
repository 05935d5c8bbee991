ARG BASE=python:3.11-slim-bookworm
ARG TARGETARCH

# Compiled code is cached for the plainest processor that Polars runs on, so that it loads on any such host.
# hadolint ignore=DL3006
FROM ${BASE} AS for-amd64
ENV NUMBA_CPU_NAME=x86-64-v3 NUMBA_CPU_FEATURES=""

# hadolint ignore=DL3006
FROM ${BASE} AS for-arm64
ENV NUMBA_CPU_NAME=generic

# hadolint ignore=DL3006
FROM for-${TARGETARCH:-amd64}

# LightGBM needs libgomp. Debian keeps only its newest build, so it cannot be pinned.
# hadolint ignore=DL3008
RUN dpkg -s libgomp1 >/dev/null 2>&1 \
    || { apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*; }

WORKDIR /physionet2019
COPY requirements-serve.txt ./
RUN python -m venv /opt/venv && /opt/venv/bin/pip install --no-cache-dir -r requirements-serve.txt

ENV PATH=/opt/venv/bin:$PATH \
    PYTHONPATH=/physionet2019 \
    NUMBA_CACHE_DIR=/opt/numba-cache

COPY . ./
RUN printf '#!/bin/sh\nexec python -m sepsiscast "$@"\n' > /opt/venv/bin/sepsiscast \
    && chmod +x /opt/venv/bin/sepsiscast \
    && python -m compileall -q sepsiscast \
    && python scripts/compile_ahead.py \
    && chmod -R a+rX /physionet2019 /opt/numba-cache

CMD ["python", "driver.py", "/input", "/output"]
