document.body.append('Benchgate')
