# The default target serves the simulated cell. `--target hardware` adds the arm's and the camera's
# libraries. docs/install.md explains the arguments.

# Debian, with Python 3.14 as `python3`: pyrealsense2 has no later build.
ARG BASE_IMAGE=python:3.14-slim


FROM ${BASE_IMAGE} AS wheel
COPY . /source
RUN python3 -m pip wheel --no-cache-dir --no-deps --wheel-dir /wheel /source


# Apart from wallgrasp itself, so that a change to the code reuses this layer.
FROM ${BASE_IMAGE} AS libraries
# The shipped weights run without torch. Others need it: name the index that it is to come from.
ARG TORCH_INDEX_URL
ENV PATH=/opt/wallgrasp/bin:$PATH
COPY pyproject.toml requirements.lock /opt/wallgrasp/
RUN cd /opt/wallgrasp \
    && python3 -m venv . \
    && python3 -c "import tomllib; \
print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" \
        > requirements.txt \
    && if [ -n "$TORCH_INDEX_URL" ]; then \
        bin/pip install --no-cache-dir --constraint requirements.lock --no-deps \
            --index-url "$TORCH_INDEX_URL" torch; \
    else \
        sed -i '/^torch/d' requirements.txt; \
    fi \
    && bin/pip install --no-cache-dir --constraint requirements.lock --requirement requirements.txt


FROM libraries AS server
COPY --from=wheel /wheel /tmp/wheel
RUN pip install --no-cache-dir --no-deps /tmp/wheel/*.whl \
    && rm -r /tmp/wheel \
    && useradd --uid 10001 --user-group --create-home wallgrasp \
    && install --directory --owner wallgrasp --group wallgrasp --mode 700 /data
USER 10001:10001
WORKDIR /home/wallgrasp
# Numba files its machine code under the processor's name and features. With "generic", what is
# compiled below is found again on every other processor of the same architecture.
ENV HOME=/home/wallgrasp \
    NUMBA_CPU_NAME=generic \
    WALLGRASP_DATA_DIR=/data \
    WALLGRASP_HOST=0.0.0.0 \
    WALLGRASP_PORT=8000
RUN wallgrasp frame && wallgrasp predict frame > /dev/null && rm -r frame heatmaps.png
VOLUME /data
EXPOSE 8000
# http.client, unlike urllib, ignores proxy variables.
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s CMD ["python3", "-c", "\
import http.client, os, sys; \
server = http.client.HTTPConnection('127.0.0.1', int(os.environ['WALLGRASP_PORT']), timeout=4); \
server.request('GET', '/health'); \
sys.exit(server.getresponse().status != 200)"]
ENTRYPOINT ["wallgrasp"]
CMD ["serve"]


FROM ${BASE_IMAGE} AS hardware-libraries
RUN apt-get update \
    && apt-get install --yes --no-install-recommends cmake g++ ninja-build \
        libboost-system-dev libboost-thread-dev libboost-program-options-dev
COPY requirements.lock scripts/ur_rtde /build/
RUN CMAKE_TOOLCHAIN_FILE=/build/settings.cmake python3 -m pip install --no-cache-dir --no-deps \
    --constraint /build/requirements.lock --prefix /hardware pyrealsense2 ur-rtde
# Copied, because the names of Boost's packages change with each release of Debian.
RUN mkdir /boost \
    && ldd /hardware/lib/python3.*/site-packages/rtde_control*.so \
        | awk '/libboost/ { print $3 }' | xargs -I {} cp {} /boost


FROM server AS hardware
USER root
COPY --from=hardware-libraries /boost /usr/local/lib
RUN ldconfig \
    && apt-get update \
    && apt-get install --yes --no-install-recommends libusb-1.0-0 \
    && rm -rf /var/lib/apt/lists/*
COPY --from=hardware-libraries /hardware /opt/wallgrasp
USER 10001:10001
RUN python3 -c "import pyrealsense2" && python3 -c "import rtde_control, rtde_receive"


# The last stage is the default target.
FROM server
