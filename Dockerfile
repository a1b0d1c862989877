# `sourcemark serve` in a container. docs/guides/run-in-a-container.md says how to use it.
FROM python:3.11-slim-bookworm AS build
COPY . /source
WORKDIR /source
RUN python -m venv /opt/sourcemark \
    && /opt/sourcemark/bin/pip install --no-cache-dir -c constraints.txt ".[postgres]"

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --user-group --create-home --home-dir /var/lib/sourcemark sourcemark \
    && chmod 700 /var/lib/sourcemark
COPY --from=build /opt/sourcemark /opt/sourcemark
ENV PATH=/opt/sourcemark/bin:$PATH \
    SOURCEMARK_WORKSPACE=/var/lib/sourcemark/workspace \
    PYTHONUNBUFFERED=1
USER 10001:10001
WORKDIR /var/lib/sourcemark
VOLUME /var/lib/sourcemark
EXPOSE 4200
HEALTHCHECK --interval=30s --timeout=10s --start-period=300s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 4200); c.request('GET', '/api/health'); assert c.getresponse().status == 200"]
ENTRYPOINT ["sourcemark"]
CMD ["serve", "--host", "0.0.0.0"]
