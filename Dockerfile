FROM python:3.11-slim

COPY pyproject.toml README.md LICENSE /source/
COPY src /source/src
RUN pip install --no-cache-dir /source \
    && useradd --uid 1000 --create-home goeswith \
    && install --directory --owner goeswith /data

USER goeswith
WORKDIR /data
VOLUME /data
ENV GOESWITH_CACHE=/data/cache HF_HOME=/data/cache/hub
EXPOSE 8000
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["goeswith"]
CMD ["serve", "shop", "--host", "0.0.0.0"]
