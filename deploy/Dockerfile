# From the repository's root: docker build --file deploy/Dockerfile [--build-arg EXTRAS=s3,recogniser] .
FROM python:3.11-slim-bookworm AS build
ARG EXTRAS=s3
COPY . /source
RUN python -m venv /opt/earmark \
    && /opt/earmark/bin/pip install --no-cache-dir --constraint /source/requirements.lock "/source[${EXTRAS}]"

FROM python:3.11-slim-bookworm
RUN apt-get update \
    && apt-get install --yes --no-install-recommends tesseract-ocr \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /data --no-create-home earmark \
    && install --directory --owner earmark --mode 700 /data /backups /models
COPY --from=build /opt/earmark /opt/earmark
# numba would keep its compiled kernels beside the code, where this user cannot write.
ENV PATH=/opt/earmark/bin:$PATH EARMARK_DATA=/data HF_HOME=/models NUMBA_CACHE_DIR=/data/.cache/numba PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["earmark"]
CMD ["serve", "--host", "0.0.0.0"]
