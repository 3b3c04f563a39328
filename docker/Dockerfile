# From the repository's root: docker build --file docker/Dockerfile --target platform .
FROM node:22-bookworm-slim AS node
FROM eclipse-temurin:21-jre AS jre

FROM python:3.11-slim-bookworm AS base
COPY --from=node /usr/local/bin/node /usr/local/bin/
COPY --from=node /usr/local/lib/node_modules/npm /usr/local/lib/node_modules/npm
ENV PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore PYTHONUNBUFFERED=1 \
    MINEYARD_HOME=/data MINEYARD_CACHE=/cache NUMBA_CACHE_DIR=/cache/numba HF_HOME=/cache/huggingface
COPY . /source
# The web server offers trainings only if it has the extra `train` too, so all roles share one image.
RUN pip install --constraint /source/requirements.txt "/source[postgres,s3,train]" \
    && useradd --uid 10001 --create-home mineyard \
    && install --directory --owner mineyard --mode 700 /data /cache /cache/huggingface
USER 10001
WORKDIR /data
RUN python -c "from mineyard.worlds.bot.node_packages import install_bot_packages; install_bot_packages()"
EXPOSE 8000
ENTRYPOINT ["mineyard"]
CMD ["web", "--host", "0.0.0.0"]

# For workers that start Minecraft's own server. It holds no jar.
FROM base AS java
COPY --from=jre /opt/java/openjdk /opt/java/openjdk
ENV JAVA_HOME=/opt/java/openjdk
CMD ["worker", "--queue", "java"]

FROM base AS platform
