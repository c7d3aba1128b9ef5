# The image that other images copy cudaup from. Its context is dist/.
FROM scratch
ARG PROCESSOR
COPY --chmod=755 cudaup-linux-$PROCESSOR /cudaup
COPY LICENSE THIRD-PARTY.txt /
